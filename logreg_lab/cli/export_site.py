"""The `export-site` command, which writes the course as a static website."""

from argparse import Namespace

from logreg_lab import limits
from logreg_lab.cli.streams import print_message, show_progress_bar
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.import_summary import summarize_import
from logreg_lab.data.pipeline import build_dataset
from logreg_lab.data.source import File, Source
from logreg_lab.errors import InputError
from logreg_lab.export.flags import build_config_from_args, get_given_settings
from logreg_lab.readers.options import ReadOptions
from logreg_lab.readers.reader import read_table
from logreg_lab.site.builder import build_site, check_table_size, describe_publication, list_required_paths
from logreg_lab.site.data import SiteData
from logreg_lab.site.page import HOME_NAME, get_page_path
from logreg_lab.site.writer import check_site_directory, write_site


def run_export_site(args: Namespace) -> None:
    """Write the site for `args.data`, or for the samples, to `args.directory`. Messages go to standard error."""
    if not args.data and (settings := get_given_settings(args, ReadOptions, ColumnConfig)):
        raise InputError(f"{next(iter(settings)).flag} applies to your own table, so it needs --data.")
    check_site_directory(args.directory, list_required_paths())
    own_data = _load_own_data(args) if args.data else None
    # The bar also goes to a log, because the export is silent for too long otherwise.
    with show_progress_bar(desc="Computing", unit=" parts", disable=False, mininterval=1) as report_progress:
        files = build_site(own_data, report_progress)
    write_site(files, args.directory)
    megabytes = sum(map(len, files.values())) / limits.MEGABYTE
    print_message(
        f"Wrote {len(files):,} files, {megabytes:.0f} MB. Open {args.directory / get_page_path(HOME_NAME)} to try the "
        "site, and copy the directory to any web server to publish it."
    )


def _load_own_data(args: Namespace) -> SiteData:
    """Read `args.data` as `fit` does, and print what was read and what the site will publish."""
    options = build_config_from_args(ReadOptions, args)
    source = Source(File.read(args.data), options, build_config_from_args(ColumnConfig, args))
    table = read_table(source.file.content, options)
    data = SiteData(source, build_dataset(table, source.column_config))
    check_table_size(data)
    print_message(*summarize_import(table, source.column_config, data.dataset), "", describe_publication(data))
    print_message("Nothing is written until the computation ends. Press Ctrl+C to cancel.")
    return data
