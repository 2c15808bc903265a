"""The user's own data as a task.

`readers` give records, `questions` makes a question of each, `staging` keeps them for the build, `task` draws on them.
"""
