"""Each tool's environment, its project, and how it loads a day."""
