// Decodes records with Confluent's client. Each line of input is "topic base64", and each line of output is JSON.
// usage: node decode.js REGISTRY_URL
const { createInterface } = require('node:readline');
const { AvroDeserializer, SchemaRegistryClient, SerdeType, SubjectNameStrategyType } = require('@confluentinc/schemaregistry');
const { types } = require('avsc');

// By default the client refuses a long above 2^53, such as Debezium's ts_ns or a TSO.
const bigLong = () =>
  types.LongType.__with({
    fromBuffer: (buffer) => buffer.readBigInt64LE(),
    toBuffer: (value) => Buffer.from(BigInt64Array.of(value).buffer),
    fromJSON: BigInt,
    toJSON: Number,
    isValid: (value) => typeof value === 'bigint',
    compare: (one, other) => Math.sign(Number(one - other)),
  });

function json(value) {
  if (typeof value === 'bigint') {
    return value.toString();
  }
  if (Buffer.isBuffer(value)) {
    return JSON.stringify(value.toString('base64'));
  }
  if (value === null || typeof value !== 'object') {
    return JSON.stringify(value);
  }
  return `{${Object.entries(value).map(([name, member]) => `${JSON.stringify(name)}:${json(member)}`)}}`;
}

async function main() {
  const client = new SchemaRegistryClient({ baseURLs: [process.argv[2]] });
  const deserializer = new AvroDeserializer(client, SerdeType.VALUE, {
    subjectNameStrategyType: SubjectNameStrategyType.TOPIC,
    typeHook: (schema) => (schema === 'long' || schema.type === 'long' ? bigLong() : undefined),
  });
  for await (const line of createInterface({ input: process.stdin })) {
    const [topic, bytes] = line.split(' ');
    console.log(json(await deserializer.deserialize(topic, Buffer.from(bytes, 'base64'))));
  }
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
