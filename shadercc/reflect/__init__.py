"""What a host needs to know about a shader: its interface, resources and slots."""
