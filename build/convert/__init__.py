"""The user's own data as a task: `files` reads it, `recipe` makes questions of it, `staging` keeps them for a build."""
