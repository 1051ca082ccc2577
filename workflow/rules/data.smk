# From a file to a history. A download runs on the submitting machine, since compute nodes are often offline.


rule download_file:
    input:
        job=ancient(job_file()),
    output:
        entry("download_file"),
    log:
        log_file(),
    localrule: True
    threads: 1
    params:
        label=label,
    message:
        "{params.label}"
    shell:
        script("download_file")


rule read_events:
    input:
        job=ancient(job_file()),
        download=needs("download"),
    output:
        entry("read_events"),
    log:
        log_file(),
    group:
        group_if_short
    threads: threads_by_size
    resources:
        mem_mb=grows(500, per_megabyte=20),
        runtime=grows(2, per_megabyte=0.02),
    params:
        label=label,
    message:
        "{params.label}"
    shell:
        script("read_events")


rule prepare_history:
    input:
        job=ancient(job_file()),
        events=needs("events"),
    output:
        entry("prepare_history"),
    log:
        log_file(),
    group:
        group_if_short
    threads: threads_by_size
    resources:
        mem_mb=grows(700, per_megabyte=20),
        runtime=grows(5, per_megabyte=0.02),
    params:
        label=label,
    message:
        "{params.label}"
    shell:
        script("prepare_history")
