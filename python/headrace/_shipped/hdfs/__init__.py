"""Hadoop's file system, over WebHDFS."""
