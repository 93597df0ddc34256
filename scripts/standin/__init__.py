"""A mirror in NVIDIA's layout, made without NVIDIA's server."""
