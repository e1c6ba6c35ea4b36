// Connects a Unity game to breakplay. Copy this file and Breakplay.cs into Assets, and add the
// component to an empty object in the first scene. See docs/csharp.md.
using System;
using System.Linq;
using System.Reflection;
using Breakplay;
using UnityEngine;
using UnityEngine.SceneManagement;

/// <summary>It does nothing unless breakplay started the game.</summary>
[DefaultExecutionOrder(32000)]
public sealed class BreakplayUnity : MonoBehaviour
{
    [Serializable]
    public sealed class Value
    {
        public string name;
        [Tooltip("As GameObject.Find takes it, such as Player.")]
        public string gameObject;
        [Tooltip("A component and its members, such as Transform.position.x.")]
        public string member;
    }

    public string[] buttons = { "jump" };
    [Tooltip("Each is from -1 to 1.")]
    public string[] axes = { "Horizontal" };
    public Value[] values = { };
    [Tooltip("Where a run starts. If it is empty, the scene that this object is in.")]
    public string scene = "";
    public int framesPerStep = 4;

    /// <summary>Before the scene is loaded again: clear statics and whatever outlives it.</summary>
    public static event Action<int> Resetting;
    /// <summary>To report more values, a reward, or that the run is done.</summary>
    public static event Action<Report> Reporting;

    const BindingFlags Members = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
    static BreakplayUnity active;

    Bridge bridge;
    Move move, before;
    int seed, framesLeft;
    float timeScale;
    bool loading;

    /// <summary>Whether the game is to read the three inputs below, and not the player's.</summary>
    public static bool Playing => active != null;

    public static bool GetButton(string name) => Playing && active.Holds(active.move, name);

    public static bool GetButtonDown(string name) => GetButton(name) && !active.Holds(active.before, name);

    public static float GetAxis(string name)
    {
        var index = Playing && active.move != null ? Array.IndexOf(active.axes, name) : -1;
        return index < 0 ? 0 : (float)active.move.Axes[index];
    }

    void Awake()
    {
        if (!Bridge.Requested || Playing)
        {
            enabled = false;
            return;
        }
        active = this;
        if (string.IsNullOrEmpty(scene)) scene = SceneManager.GetActiveScene().name;
        DontDestroyOnLoad(gameObject);
        timeScale = Time.timeScale;
        Time.captureDeltaTime = Time.fixedDeltaTime; // One fixed step a frame, with no waiting.
        QualitySettings.vSyncCount = 0;
        Application.runInBackground = true;
        bridge = new Bridge
        {
            Buttons = buttons.Length > 0 ? buttons : null,
            Axes = axes.Length > 0 ? axes.Select(axis => new Axis(axis)).ToArray() : null,
            StepsPerSecond = 1.0 / Time.fixedDeltaTime / Math.Max(framesPerStep, 1),
            OnReset = Restart,
            IsReady = () => !loading,
            OnReport = Tell,
        };
        // The old scene may draw numbers as it ends. So the seed is set once that has gone, for
        // the new one's Awake, and again when the load has ended, for its Start.
        SceneManager.sceneUnloaded += unloaded => Seed();
        SceneManager.sceneLoaded += (loaded, mode) => { Seed(); loading = false; };
        Application.logMessageReceived += (text, stack, type) =>
        {
            if (type == LogType.Exception) bridge.Crash(text.Split(':')[0], text, stack);
        };
    }

    // Not FixedUpdate, which stops while the game is paused. This is the last script of a frame,
    // so a move holds for the whole of the next.
    void LateUpdate()
    {
        before = move;
        if (--framesLeft > 0) return;
        Application.targetFrameRate = -1;
        move = bridge.Next();
        framesLeft = loading ? 1 : framesPerStep;
        if (move == null) Application.Quit();
    }

    void Restart(int runSeed)
    {
        seed = runSeed;
        before = null;
        loading = true;
        Time.timeScale = timeScale;
        if (Resetting != null) Resetting(seed);
        SceneManager.LoadScene(scene); // It ends within the next frame, which LoadSceneAsync may not.
    }

    void Seed()
    {
        if (loading) UnityEngine.Random.InitState(seed);
    }

    bool Holds(Move some, string name)
    {
        var index = some == null ? -1 : Array.IndexOf(buttons, name);
        return index >= 0 && some.Buttons[index];
    }

    void Tell(Report report)
    {
        foreach (var value in values)
        {
            var owner = GameObject.Find(value.gameObject);
            if (owner == null) continue;
            var path = value.member.Split('.');
            var read = path.Skip(1).Aggregate((object)owner.GetComponent(path[0]), MemberOf);
            if (read != null) report[value.name] = read;
        }
        if (Reporting != null) Reporting(report);
    }

    static object MemberOf(object owner, string name)
    {
        if (owner == null) return null;
        var field = owner.GetType().GetField(name, Members);
        if (field != null) return field.GetValue(owner);
        var property = owner.GetType().GetProperty(name, Members);
        return property == null ? null : property.GetValue(owner, null);
    }
}
