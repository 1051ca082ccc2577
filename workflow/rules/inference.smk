# From a history to scores and estimates.


rule extract_choices:
    input:
        job=ancient(job_file()),
        history=needs("history"),
    output:
        entry("extract_choices"),
    log:
        log_file(),
    priority: 1  # most other jobs wait for it
    group:
        group_if_short
    threads: 1
    resources:
        mem_mb=grows(700, per_megabyte=20),
        runtime=grows(2, per_megabyte=0.02),
    params:
        label=label,
    message:
        "{params.label}"
    shell:
        script("extract_choices")


rule score_model:
    input:
        job=ancient(job_file()),
        choices=needs("choices"),
    output:
        entry("score_model"),
    log:
        log_file(),
    group:
        group_if_short
    threads: 1
    resources:
        mem_mb=grows(700, per_megabyte=20),
        runtime=grows(2, per_megabyte=0.02),
    params:
        label=label,
    message:
        "{params.label}"
    shell:
        script("score_model")


rule fit_model:
    input:
        job=ancient(job_file()),
        choices=needs("choices"),
    output:
        entry("fit_model"),
    log:
        log_file(),
    group:
        group_if_short
    threads: 1
    resources:
        mem_mb=grows(700, per_megabyte=40),
        runtime=grows(3, per_megabyte=0.5),
    params:
        label=label,
    message:
        "{params.label}"
    shell:
        script("fit_model")


rule reorder_ties:
    input:
        job=ancient(job_file()),
        events=needs("events"),
        history=needs("history"),
    output:
        entry("reorder_ties"),
    log:
        log_file(),
    group:
        group_if_short
    threads: 1
    resources:
        mem_mb=grows(700, per_megabyte=50),
        runtime=grows(3, per_megabyte=0.3, per_seed=True),
    params:
        label=label,
    message:
        "{params.label}"
    shell:
        script("reorder_ties")
