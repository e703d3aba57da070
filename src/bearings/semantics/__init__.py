"""What expressions mean: values, resolutions, and the linker that turns sites into edges."""
