import { Controller, Get, Header } from '@nestjs/common';
import { type OpenApiDocument, openApiDocument } from '@tocsin/contracts';
import { renderReference } from './reference-page';

@Controller()
export class DocsController {
  /* Made when first asked for, which spares every start the work. */
  private document: OpenApiDocument | undefined;
  private page: string | undefined;

  @Get('openapi.json')
  openApi(): OpenApiDocument {
    return (this.document ??= openApiDocument());
  }

  @Get('docs')
  @Header('content-type', 'text/html; charset=utf-8')
  @Header('content-security-policy', "default-src 'none'; style-src 'unsafe-inline'")
  docs(): string {
    return (this.page ??= renderReference(this.openApi()));
  }
}
