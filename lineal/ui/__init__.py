"""What a job is doing, for people. All of it comes from the scheduler's notices.

notices ─► recorder ─► records ─┬─► model ─► diagnoses, graphs ─► pages ─► server
                                └─► event log ─► `lineal history` ─► the same model
"""
