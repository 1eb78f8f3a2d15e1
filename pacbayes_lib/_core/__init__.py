"""What the library's parts share. Nothing here is public, and nothing here imports another part."""
