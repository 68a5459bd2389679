"""Where tasks run: the process pool, its workers, and what each worker keeps."""
