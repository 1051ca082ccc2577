# From every job's rows to the result folder.


rule collect_tables:
    input:
        job=ancient(job_file()),
        parts=needs("parts"),
    output:
        entry("collect_tables"),
    log:
        log_file(),
    group:
        "report"
    threads: 1
    resources:
        mem_mb=grows(500, per_megabyte=5),
        runtime=grows(2, per_megabyte=0.02),
    params:
        label=label,
    message:
        "{params.label}"
    shell:
        script("collect_tables")


rule write_report:
    input:
        job=ancient(job_file()),
        tables=needs("tables"),
    output:
        entry("write_report"),
    log:
        log_file(),
    group:
        "report"
    threads: 1
    resources:
        mem_mb=grows(700, per_megabyte=5),
        runtime=grows(5, per_megabyte=0.1),
    params:
        label=label,
    message:
        "{params.label}"
    shell:
        script("write_report")


rule publish_results:
    input:
        **TO_PUBLISH,
    output:
        RESULTS,
    log:
        log_file("publish_results"),
    localrule: True
    threads: 1
    message:
        "Publishing {output[0]}"
    shell:
        script("publish_results")
