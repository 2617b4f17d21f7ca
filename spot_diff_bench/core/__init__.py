"""What every other part uses: the case, images, files, errors and messages."""
