"""The user's own data as a task, in three stages.

`readers` give a file's records, `columns` finds which column means what, and `problems` makes a question or a chat of
each row. `staging` runs the three and keeps the result for the build, and `task` makes examples of it.
"""
