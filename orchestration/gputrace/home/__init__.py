"""The folder that holds a lake and its warehouse."""
