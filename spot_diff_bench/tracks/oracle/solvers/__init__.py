"""One module for each track, named after it. Each defines `answer(question) -> str`."""
