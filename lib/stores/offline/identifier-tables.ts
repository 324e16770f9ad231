import { createHash } from 'node:crypto';
import { CreateTableCommand, DeleteTableCommand } from '@aws-sdk/client-glue';
import { PutObjectCommand } from '@aws-sdk/client-s3';
import { IDENTIFIERS_FOLDER } from '../../core/athena-folders';
import { IDENTIFIER_TABLE_PREFIX } from '../../core/erasure';
import { ignoring } from '../../engine/errors';
import type { IcebergTable, TableClients } from './iceberg-table';
import { uriOf, type Location } from './location';
import { Objects } from './objects';
import { pagesOf } from './versions';

// Nothing removes a statement from Athena's history. So a DELETE reads the identifiers from a table, which can go.

const TABLE_NAME = new RegExp(`^${IDENTIFIER_TABLE_PREFIX}[0-9a-f]{16}$`);

/** The temporary Glue tables of identifiers beside one Iceberg table. */
export class IdentifierTables {
  public constructor(
    private readonly clients: TableClients,
    private readonly location: Location,
    private readonly table: IcebergTable,
  ) {}

  /**
   * Gives the condition that `column`, which is SQL, has one of the identifiers.
   *
   * @param owner tells this table from those of other runs
   */
  public async create(column: string, identifiers: readonly string[], owner: string): Promise<string> {
    const { clients, location, table } = this;
    const hash = createHash('sha256').update(JSON.stringify([location, column, owner]));
    const Name = IDENTIFIER_TABLE_PREFIX + hash.digest('hex').slice(0, 16);
    const folder = `${IDENTIFIERS_FOLDER}${Name}/`;
    // In hexadecimal, no identifier can have a line break or a separator, or be read as null.
    const Body = identifiers.map((text) => `${Buffer.from(text).toString('hex').toUpperCase()}\n`).join('');
    const encryption = table.kmsKey ? { ServerSideEncryption: 'aws:kms' as const, SSEKMSKeyId: table.kmsKey } : {};
    // The file comes first, so that `removeAll` finds every table.
    const Key = `${location.root}${folder}identifiers.txt`;
    await clients.s3.send(new PutObjectCommand({ Bucket: location.bucket, Key, Body, ...encryption }));
    // A table that is already there could point anywhere.
    await this.drop(Name);
    const StorageDescriptor = {
      Location: uriOf(location) + folder,
      Columns: [{ Name: 'identifier', Type: 'string' }],
      InputFormat: 'org.apache.hadoop.mapred.TextInputFormat',
      OutputFormat: 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat',
      SerdeInfo: { SerializationLibrary: 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' },
    };
    const TableInput = { Name, TableType: 'EXTERNAL_TABLE', Parameters: { EXTERNAL: 'TRUE' }, StorageDescriptor };
    await clients.glue
      .send(new CreateTableCommand({ DatabaseName: table.database, TableInput }))
      // An earlier attempt at this call got no answer.
      .catch(ignoring('AlreadyExistsException'));
    return `to_hex(to_utf8(CAST(${column} AS varchar))) IN (SELECT identifier FROM "${Name}")`;
  }

  /** Also those that a run left when it was killed. A DELETE that loses its table deletes less, and never more. */
  public async removeAll(): Promise<void> {
    const { s3 } = this.clients;
    const { bucket, root } = this.location;
    const prefix = root + IDENTIFIERS_FOLDER;
    for await (const { versions } of pagesOf(s3, { bucket, prefix, byFolder: false })) {
      for (const version of versions) {
        const [name = ''] = version.key.slice(prefix.length).split('/');
        if (!TABLE_NAME.test(name)) continue;
        await this.drop(name);
        await new Objects(s3, bucket).deleteVersion(version);
      }
    }
  }

  private async drop(Name: string): Promise<void> {
    const command = new DeleteTableCommand({ DatabaseName: this.table.database, Name });
    await this.clients.glue.send(command).catch(ignoring('EntityNotFoundException'));
  }
}

/** The identifiers in a table's file. */
export function identifiersIn(file: Uint8Array): string[] {
  const lines = Buffer.from(file).toString().split('\n');
  return lines.map((line) => Buffer.from(line, 'hex').toString());
}
