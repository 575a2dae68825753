"""Enrolled people: `Gallery`, its records, its file and its index."""
