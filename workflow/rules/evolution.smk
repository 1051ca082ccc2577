# Networks that gain and lose links, from a grown base or a real one.


rule evolve_networks:
    input:
        job=ancient(job_file()),
        history=needs("history"),
        target_history=needs("target_history"),
    output:
        entry("evolve_networks"),
    log:
        log_file(),
    group:
        group_if_short
    threads: threads_by_size
    resources:
        mem_mb=grows(1500, per_megabyte=20),
        runtime=grows(5, per_megabyte=0.02, per_seed=True),
    params:
        label=label,
    message:
        "{params.label}"
    shell:
        script("evolve_networks")
