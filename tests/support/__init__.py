"""What the tests share: reference tools, runners, project folders and generated shaders."""
