// The parts of Standard Schema and Standard JSON Schema (https://standardschema.dev) that the package implements or reads.

export interface StandardIssue {
  readonly message: string;
  readonly path?: readonly (string | number)[];
}

interface LibraryOptions {
  /** The options of `Guard.check`, such as `given`. */
  readonly libraryOptions?: Record<string, unknown> | undefined;
}

type JsonSchemaConverter = (options: LibraryOptions & { readonly target: string }) => Record<string, unknown>;

/** A guard, for a library that takes a Standard Schema. A result that is not ok has issues. */
export interface StandardSchema<Value = any> {
  readonly '~standard': {
    readonly version: 1;
    readonly vendor: string;
    /** For type inference only; absent at run time. */
    readonly types?: { readonly input: unknown; readonly output: Value } | undefined;
    readonly validate: (
      value: unknown,
      options?: LibraryOptions,
    ) => { readonly value: Value; readonly issues?: undefined } | { readonly issues: readonly StandardIssue[] };
    /** `input` supports the targets `draft-2020-12` and `draft-07`. `output` throws TypeError. */
    readonly jsonSchema: { readonly input: JsonSchemaConverter; readonly output: JsonSchemaConverter };
  };
}

/** Another library's schema, such as Zod's, that converts itself to JSON Schema. */
export interface StandardSource<Input = unknown> {
  readonly '~standard': {
    readonly types?: { readonly input: Input } | undefined;
    readonly jsonSchema: { readonly input: (options: never) => object };
  };
}
