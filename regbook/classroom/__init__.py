"""The notebooks in other forms, for teaching."""
