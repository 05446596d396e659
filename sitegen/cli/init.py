from pathlib import Path

import click


@click.command("init")
@click.argument("archive", default="archive", type=click.Path(path_type=Path))
@click.option("--title", metavar="TEXT", help="The site's title.")
@click.option("--site-url", metavar="URL", help="The site's address. Default: from the remote.")
@click.option(
    "--install",
    metavar="SOURCE",
    help="What the workflow gives to `pip install`. Default: where this sitegen came from.",
)
def command(archive: Path, title: str | None, site_url: str | None, install: str | None) -> None:
    """Write a mkdocs.yml and a GitHub Pages workflow.

    They build the site from the folder ARCHIVE, which is `archive` by default.
    """
    from sitegen.publishing.starter import SOURCE_VARIABLE, write_starter
    from sitegen.settings import parse_settings

    settings = parse_settings({"runs": str(archive), "title": title, "site_url": site_url})
    starter = write_starter(Path.cwd(), settings, install)
    done = f"Wrote {', '.join(starter.files)}" if starter.files else "The files are already there"
    click.echo(f"{done}. Next:")
    click.echo(f"- Run `sitegen archive RUNS -o {archive}`, then commit and push.")
    click.echo('- In the repository\'s Settings > Pages, set Source to "GitHub Actions".')
    if not starter.source_known:
        click.echo(
            f"- In Settings > Secrets and variables > Actions, set the variable {SOURCE_VARIABLE} "
            "to git+ and the URL of sitegen's repository, since this copy came from a local folder."
        )
