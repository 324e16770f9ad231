import { Option, type Command } from 'commander';
import { asArgument, examples, run } from '../command';
import { reportErasure } from './erasure/report';
import { addSharedOptions, listOf, parseBucket, parsePattern } from './options';
import { parseDate, parseMonth, parseSince } from './period-options';
import { report, type ReportOptions } from './report';

export function addReportCommand(program: Command): void {
  const command = program
    .command('report')
    .description("say whether the promise was kept in a period, and what the enforcers' runs found and did")
    .option('--month <month>', 'the period is this month, such as 2027-01', asArgument(parseMonth))
    .option(
      '--since <date|duration>',
      'the first day of the period, or its length (default: 30d)',
      asArgument(parseSince),
    )
    .option('--until <date>', 'the last day of the period (default: today)', asArgument(parseDate))
    .option('--enforcer <patterns>', 'only the enforcers whose state machines have these names', listOf(parsePattern))
    .option('--bucket <name>', 'also read this report bucket, such as that of a removed enforcer', listOf(parseBucket))
    .addOption(
      new Option('--erasure <reference>', 'show the status of this erasure request, and its receipt').conflicts([
        'month',
        'since',
        'until',
        'max',
        'offlineMax',
        'name',
      ]),
    );
  addSharedOptions(command)
    .addHelpText(
      'after',
      examples(
        'report --month 2027-01 --html report.html',
        'report --max 30d --offline-max 90d',
        'report --erasure DSAR-1042 --html receipt.html',
        'report --since 90d --regions us-east-1,eu-west-1',
      ),
    )
    .action(() =>
      run(command, (options: ReportOptions & { erasure?: string }) =>
        options.erasure === undefined ? report(options) : reportErasure(options.erasure, options),
      ),
    );
}
