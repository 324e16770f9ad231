// The parts of parquet.thrift that we use, as hyparquet decodes them: by field number, with text as bytes.

export interface ThriftFile {
  /** version */
  readonly field_1: number;
  /** schema, depth first from its root */
  readonly field_2: readonly ThriftElement[];
  /** num_rows */
  readonly field_3: bigint;
  /** row_groups */
  readonly field_4: readonly ThriftRowGroup[];
  /** key_value_metadata */
  readonly field_5?: readonly ThriftKeyValue[];
  /** created_by */
  readonly field_6?: Uint8Array;
  /** encryption_algorithm */
  readonly field_8?: object;
}

export interface ThriftElement {
  /** type */
  readonly field_1?: number;
  /** type_length */
  readonly field_2?: number;
  /** repetition_type */
  readonly field_3?: number;
  /** name */
  readonly field_4: Uint8Array;
  /** num_children */
  readonly field_5?: number;
  /** converted_type */
  readonly field_6?: number;
  /** logicalType, a union */
  readonly field_10?: {
    /** INTEGER, with bitWidth and isSigned */
    readonly field_10?: { readonly field_1: number; readonly field_2: boolean };
  };
}

export interface ThriftKeyValue {
  readonly field_1: Uint8Array;
  readonly field_2?: Uint8Array;
}

export interface ThriftRowGroup {
  /** columns */
  readonly field_1: readonly ThriftChunk[];
  /** num_rows */
  readonly field_3: bigint;
  /** sorting_columns */
  readonly field_4?: readonly object[];
}

export interface ThriftChunk {
  /** file_path, if the values are in another file */
  readonly field_1?: Uint8Array;
  /** meta_data */
  readonly field_3: {
    /** type */
    readonly field_1: number;
    /** path_in_schema */
    readonly field_3: readonly Uint8Array[];
    /** codec */
    readonly field_4: number;
    /** num_values */
    readonly field_5: bigint;
    /** total_compressed_size */
    readonly field_7: bigint;
    /** key_value_metadata */
    readonly field_8?: readonly ThriftKeyValue[];
    /** data_page_offset */
    readonly field_9: bigint;
    /** dictionary_page_offset */
    readonly field_11?: bigint;
  };
}
