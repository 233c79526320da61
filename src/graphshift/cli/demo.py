"""graphshift demo"""

from pathlib import Path

from graphshift.cli import options, terminal


def command(
    out: options.Out = Path("graphshift-demo"), seed: options.Seed = 0, overwrite: options.Overwrite = False
) -> None:
    """Try it all on generated data.

    The data and the results are saved in graphshift-demo, unless --out names another folder.
    """
    terminal.say("Adapting between two generated tables, then two generated sets of graphs.")
    terminal.say("The first run also compiles kernels, and takes about a minute.\n")

    from graphshift.workflows.demo import demo

    runs = dict(demo(out, seed=seed, overwrite=overwrite))
    rows = [("accuracy on", "without adaptation", "with adaptation", "estimated without labels")]
    for name, run in runs.items():
        scores, estimate = run.summary["scores"], run.summary["estimated_accuracy"]
        expected = "{value:.0%} ({low:.0%} to {high:.0%})".format(**estimate)
        rows.append((name, f"{scores['source_only']['accuracy']:.1%}", f"{scores['accuracy']:.1%}", expected))
    terminal.table(rows)
    terminal.say(
        "\nThe data is generated: it shows the steps, not what to expect on yours. Open the reports:"
    )
    for name in runs:
        terminal.say(f"  {out / f'{name}-run' / 'report.html'}")
    terminal.say(f"\nThe example inputs are in {out}. To repeat a run:")
    for run in runs.values():
        terminal.say(f"  {run.summary['command']}")
