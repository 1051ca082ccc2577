# From every job's rows to the result folder.


rule collect_tables:
    input:
        parts=job.needs("parts"),
    output:
        f"{TABLES}.zip",
    log:
        f"{TABLES}.log",
    benchmark:
        f"{TABLES}.tsv"
    group:
        "report"
    threads: 1
    resources:
        mem_mb=job.grows(500, per_megabyte=5),
        runtime=job.grows(2, per_megabyte=0.02),
    params:
        settings=job.settings,
        context=job.context,
        label=job.label,
    message:
        "{params.label}"
    shell:
        script("collect_tables")


rule write_report:
    input:
        tables=f"{TABLES}.zip",
    output:
        f"{TABLES}/write_report-{{key}}.zip",
    log:
        f"{TABLES}/write_report-{{key}}.log",
    benchmark:
        f"{TABLES}/write_report-{{key}}.tsv"
    group:
        "report"
    threads: 4  # for the figures
    resources:
        mem_mb=job.grows(700, per_megabyte=5),
        runtime=job.grows(5, per_megabyte=0.1),
    params:
        settings=job.settings,
        context=job.context,
        label=job.label,
    message:
        "{params.label}"
    shell:
        script("write_report")


# update() keeps Snakemake from deleting the files first. The script replaces only those that it wrote.
rule publish_results:
    input:
        entries=lambda _: session.entries(checkpoints.await_files),
        data=session.last_request,
    output:
        [report(update(path), category=category(path)) for path in session.results],
    log:
        f"{cache.WORK}/publish_results.log",
    localrule: True
    threads: 1
    params:
        settings=session.publishing,
        context=lambda _, input: json.dumps(
            {"label": "Publishing", "inputs": by_name(input)}
        ),
    message:
        "Publishing"
    shell:
        script("publish_results")


# Any other table, as a target. It is published with the rest, if it has rows.
rule find_table:
    input:
        str(session.folder / "provenance.json"),
    output:
        report(update(str(session.folder / "{table}.csv")), category="Tables"),
    log:
        f"{cache.WORK}/find_table/{{table}}.log",
    wildcard_constraints:
        table="[a-z_]+",
    localrule: True
    message:
        "Finding {output}"
    shell:
        "test -f {output:q} || (echo Error: This experiment has no rows for {wildcards.table}.csv. >&2; exit 1) 2> {log:q}"


rule show_config:
    log:
        f"{cache.WORK}/show_config.log",
    localrule: True
    params:
        config=lambda _: session.experiment.config,
    message:
        "The composed config"
    shell:
        "printf %s {params.config:q}"
