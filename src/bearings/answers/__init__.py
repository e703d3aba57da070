"""One function per question, giving plain records, and their budgeted text."""
