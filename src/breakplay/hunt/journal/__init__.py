"""What lets a hunt go on after it was killed.

A hunt is a function of its plan and of the answers that its pool gives. So the answers are
written down, and to resume is to run the hunt again with them in place of the game. No strategy
has to be saved, a user's own included, and nothing is pickled.
"""
