"""Work that starts from the marts: the recount, prediction, replay and node sleep."""
