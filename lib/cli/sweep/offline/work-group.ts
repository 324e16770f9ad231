import { AthenaClient, CreateWorkGroupCommand, GetWorkGroupCommand } from '@aws-sdk/client-athena';
import { show } from '../../../core/problems';
import type { WorkGroup } from '../../../stores/offline/athena';
import type { Aws } from '../../aws';

export const OWN_WORK_GROUP = 'feature-ttl';

/** The workgroup that the user named, or else the command's own. */
export function workGroupFor(aws: Aws, name: string | undefined): WorkGroup {
  return { client: aws.client(AthenaClient), name: name?.trim() ?? OWN_WORK_GROUP, hasOwnResults: name !== undefined };
}

/** Only the command's own workgroup is created. It costs nothing, and stays for the next run. */
export async function createIfMissing({ client, name, hasOwnResults }: WorkGroup): Promise<void> {
  try {
    await client.send(new GetWorkGroupCommand({ WorkGroup: name }));
  } catch (cause) {
    if ((cause as Error).name !== 'InvalidRequestException') throw cause;
    if (hasOwnResults) {
      throw new Error(`There is no Athena workgroup ${show(name)}. Check --work-group, or leave it out.`, { cause });
    }
    await client.send(
      new CreateWorkGroupCommand({
        Name: name,
        Description: 'Runs the statements of feature-ttl sweep --offline',
        Configuration: {
          EnforceWorkGroupConfiguration: false,
          EngineVersion: { SelectedEngineVersion: 'Athena engine version 3' },
        },
      }),
    );
  }
}
