import type { DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";

/** A connection runs one statement at a time. Statements that follow one another all get the same one. */
export class Connections {
  private readonly opened: DuckDBConnection[] = [];
  private readonly idle: DuckDBConnection[] = [];

  constructor(private readonly instance: DuckDBInstance) {}

  async take(): Promise<DuckDBConnection> {
    const idle = this.idle.pop();
    if (idle) return idle;
    const connection = await this.instance.connect();
    this.opened.push(connection);
    return connection;
  }

  giveBack(connection: DuckDBConnection): void {
    this.idle.push(connection);
  }

  async use<T>(work: (connection: DuckDBConnection) => Promise<T>): Promise<T> {
    const connection = await this.take();
    return work(connection).finally(() => this.giveBack(connection));
  }

  /** Also ends the queries that nobody read to their end. */
  closeAll(): void {
    this.idle.length = 0;
    for (const connection of this.opened.splice(0)) connection.closeSync();
  }
}
