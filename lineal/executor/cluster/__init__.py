"""The executor for a Dask cluster. Dask supplies membership, dispatch and transport.

    driver                 Dask's scheduler            each Dask worker
    ClusterExecutor ── Dask task for each attempt ───► Machine ── LocalPool ── worker processes
          └──────── line ───── Hub ───── line ──────────┘ │                        │
                                                          └── Gateway ◄────────────┘
                                                                 └──► other machines' blocks

A line is one of Dask's connections, kept open. Events, results and orders other than launches go
over it. A machine is part of the program for exactly as long as its line is open, and removes
all that it stored when the line closes. The driver reaches only Dask's scheduler, and nothing has
to reach the driver.
"""
