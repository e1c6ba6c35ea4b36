"""Test and tune an agent against recorded players (Stawarz 2017). See docs/ghosts.md.

`matches` reads and writes recordings, `agents` choose routes, `worlds` hold a game's rules, and
`bench` plays agents through matches and compares them. Whatever decides a playthrough uses only
+ - * / and sqrt, so that a seed plays alike on any machine.
"""
