"""SFTP and FTP."""
