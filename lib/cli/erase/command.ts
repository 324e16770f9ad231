import { Option, type Command } from 'commander';
import { asArgument, examples, run } from '../command';
import { DEFAULT_RATE, parseMaximum, parseRate } from '../flow/options';
import type { Outcome } from '../outcome';
import { OWN_WORK_GROUP } from '../sweep/offline/work-group';
import { erase, type EraseOptions } from './erase';
import { submit, type SubmitOptions } from './submit';
import { parseGroup, parseTable, type NamedTarget } from './targets';

type Options = EraseOptions & Partial<SubmitOptions> & { readonly submit?: boolean };

const FROM_HERE = ['group', 'table', 'delete', 'yes', 'maxDelete', 'rate', 'checkpoint', 'workGroup'];

export function addEraseCommand(program: Command): void {
  const each =
    (parse: (typed: string) => NamedTarget) =>
    (typed: string, earlier: readonly NamedTarget[] = []) => [...earlier, asArgument(parse)(typed)];
  const command = program
    .command('erase')
    .description('count what groups and tables hold of some people, and with --delete or --submit erase it')
    .requiredOption('--ids <file>', 'their identifiers, one on each line; - is standard input', once)
    .option('--column <name>', 'read --ids as CSV, and take the identifiers from this column')
    .option('--group <name[:feature]>', "a group, and the feature if it isn't the record identifier", each(parseGroup))
    .option('--table <name:attribute>', 'a table, and the attribute with the identifier', each(parseTable))
    .option('--delete', 'erase the people from this machine, after a confirmation')
    .option('--yes', 'erase without asking')
    .option('--max-delete <count>', 'erase nothing if more records, rows and items are found', asArgument(parseMaximum))
    .option('--rate <count>', `records or capacity units a second (default: ${DEFAULT_RATE})`, asArgument(parseRate))
    .option('--checkpoint <file>', 'where --delete saves its progress (default: a file in this folder)')
    .option('--work-group <name>', `the Athena workgroup for Iceberg (default: ${OWN_WORK_GROUP})`)
    .addOption(new Option('--submit', 'hand the request to every enforcer that has --subject').conflicts(FROM_HERE))
    .option('--subject <name>', 'with --submit: the kind of identifier, as the app names it in subjects')
    .option('--reference <text>', "with --submit: your name for the request, such as a ticket's number")
    .addHelpText(
      'after',
      examples(
        'erase --ids ids.txt --group sessions --group orders:buyer_id --table carts:user_id',
        'erase --ids requests.csv --column user_id --group sessions --delete',
        'erase --ids ids.txt --subject user --reference DSAR-1042 --submit',
      ),
    )
    .action(() => run(command, (options: Options) => eraseOrSubmit(options)));
}

/** Commander would keep only the last file, and the people in the others would stay. */
function once(typed: string, earlier?: string): string {
  return asArgument((path) => {
    if (earlier !== undefined) throw new Error('Pass one file. Join the lists, or run the command for each.');
    return path;
  })(typed);
}

function eraseOrSubmit(options: Options): Promise<Outcome> {
  const { subject, reference, group, table } = options;
  if (options.submit) {
    if (subject !== undefined && reference !== undefined) return submit({ ...options, subject, reference });
    throw new Error('--submit needs --subject, such as user, and --reference, such as DSAR-1042.');
  }
  if (subject !== undefined || reference !== undefined) {
    throw new Error('--subject and --reference are for --submit. Add it, or name the stores with --group and --table.');
  }
  if (!group && !table) throw new Error('Say where to look, with --group or --table. Or hand it over with --submit.');
  return erase(options);
}
