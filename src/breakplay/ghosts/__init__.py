"""Test and tune an agent against recorded players (Stawarz 2017). See docs/ghosts.md.

A `stage.Stage` is a match made ready. `bench.play` runs an agent through one, under the rules of
`tanks` or of the `duel` model. `crew` does that in other processes, `intervals` compares the runs
of two agents, and `tuning` searches for parameters. What a run depends on uses only + - * / and
sqrt, so that a seed plays alike on any machine.
"""
