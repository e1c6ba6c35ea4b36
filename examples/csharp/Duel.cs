// A boss fight with one planted fault. The cannon should fire once in two seconds at most.
using System;
using Breakplay;

class Duel
{
    public const int Rate = 10;
    public int BossHealth = 100, Health = 100, Cooldown;
    public bool Cannon;
    readonly Random random;

    public Duel(int seed) { random = new Random(seed); }

    public bool Over => BossHealth <= 0 || Health <= 0;

    public void Update(bool fire, bool swap, bool block)
    {
        if (Cooldown > 0) Cooldown--;
        if (swap)
        {
            Cannon = !Cannon;
            Cooldown = 2; // The fault: this should be Math.Max(Cooldown, 2).
        }
        else if (fire && Cooldown == 0)
        {
            BossHealth -= Cannon ? random.Next(18, 25) : random.Next(1, 4);
            Cooldown = Cannon ? 2 * Rate : 3;
        }
        if (random.Next(Rate) == 0) Health -= block ? 2 : 8;
    }
}

static class Program
{
    static void Main()
    {
        Duel duel = null;
        var bridge = new Bridge
        {
            Actions = new[] { "wait", "fire", "swap", "block" },
            StepsPerSecond = Duel.Rate,
            OnReset = seed => duel = new Duel(seed),
            OnReport = report =>
            {
                report["boss_health"] = duel.BossHealth;
                report["health"] = duel.Health;
                report["cooldown"] = duel.Cooldown;
                report["cannon"] = duel.Cannon;
                report.Done = duel.Over;
            },
        };
        bridge.Run(move => duel.Update(move.Action == 1, move.Action == 2, move.Action == 3));
    }
}
