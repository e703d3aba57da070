"""The long-lived process of one workspace."""
