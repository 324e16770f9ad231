import type { DynamoDBDocument } from '@aws-sdk/lib-dynamodb';
import { Ttl, TtlAttribute } from 'cdk-feature-store-ttl/runtime';

export async function readAndWrite(db: DynamoDBDocument, TableName: string): Promise<unknown[]> {
  const ttl = new TtlAttribute('expires_at');
  const Key = { user_id: 'u1' };

  await db.put({ TableName, Item: { ...Key, [ttl.name]: ttl.after(Ttl.days(30)) } });

  // GetItem takes no filter, so check what it returns.
  const { Item } = await db.get({ TableName, Key });
  const session = Item && !ttl.isExpired(Item) ? Item : undefined;

  const { Items } = await db.scan(ttl.onlyLive({ TableName }));

  // Throws ConditionalCheckFailedException if the item is expired or gone.
  await db.update(
    ttl.ifLive({ TableName, Key, UpdateExpression: 'ADD clicks :one', ExpressionAttributeValues: { ':one': 1 } }),
  );

  // A sliding expiry: 30 more days, but only for a session that is still live.
  const used = { UpdateExpression: 'SET updated_at = :now', ExpressionAttributeValues: { ':now': Date.now() } };
  await db.update(ttl.ifLive(ttl.setExpiry({ TableName, Key, ...used }, Ttl.days(30))));

  return [session, Items];
}

export async function takeLock(db: DynamoDBDocument, TableName: string, holder: string): Promise<boolean> {
  const ttl = new TtlAttribute('expires_at');
  const Item = { lock_id: 'nightly-import', holder, [ttl.name]: ttl.after(Ttl.minutes(10)) };
  try {
    await db.put(ttl.ifAbsent({ TableName, Item }));
    return true;
  } catch (error) {
    if ((error as Error).name === 'ConditionalCheckFailedException') return false;
    throw error;
  }
}

export async function payOnce(db: DynamoDBDocument, TableName: string, requestId: string): Promise<void> {
  const ttl = new TtlAttribute('expires_at');
  const request = { id: `request#${requestId}`, [ttl.name]: ttl.after(Ttl.days(1)) };
  const cart = { id: 'cart#u1', paid: true, [ttl.name]: ttl.after(Ttl.days(30)) };
  await db.transactWrite({
    TransactItems: [
      { Put: ttl.ifAbsent({ TableName, Item: request }) },
      { Put: ttl.ifLive({ TableName, Item: cart }, 'id') },
    ],
  });
}
