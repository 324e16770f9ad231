/** Where the DynamoDB Encryption Client and the AWS Database Encryption SDK keep an item's signature. */
export const SIGNATURE_ATTRIBUTES: readonly string[] = ['*amzn-ddb-map-sig*', 'aws_dbe_foot'];
