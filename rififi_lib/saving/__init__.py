"""Models on disk, the checks on a loaded one, and every migration."""
