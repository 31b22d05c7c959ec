"""Moses's file formats, in and out."""
