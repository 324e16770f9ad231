import { Command } from 'commander';
import { addAdoptCommand } from './adopt/command';
import { addAuditCommand } from './audit/command';
import { addBackfillCommand } from './backfill/command';
import { examples } from './command';
import { addEraseCommand } from './erase/command';
import { addPlanCommand } from './plan/command';
import { addReportCommand } from './report/command';
import { addRunCommand } from './run/command';
import { addServeCommand } from './serve/command';
import { addStatusCommand } from './status/command';
import { addSweepCommand } from './sweep/command';

/** Set by the build. */
declare const PACKAGE_VERSION: string;

/** The command line of `feature-ttl`. */
export function createProgram(): Command {
  const program = new Command('feature-ttl')
    .description('Check what a deployment will do to data that expires, and delete records that outlive their TTL.')
    .exitOverride()
    .version(PACKAGE_VERSION)
    .option('--profile <name>', 'the AWS profile to use')
    .option('--region <region>', 'the AWS region', (region) => region.trim().toLowerCase())
    .option('--json', 'print the result as JSON')
    .configureHelp({ showGlobalOptions: true })
    .addHelpText('after', examples('plan', 'audit --max 30d', 'sweep sessions', 'adopt sessions > lib/sessions.ts'))
    .addHelpText('afterAll', '\nExit codes: 0 fine, 2 findings, 1 error.');

  addPlanCommand(program);
  addStatusCommand(program);
  addAuditCommand(program);
  addReportCommand(program);
  addRunCommand(program);
  addSweepCommand(program);
  addBackfillCommand(program);
  addEraseCommand(program);
  addAdoptCommand(program);
  addServeCommand(program);
  return program;
}
