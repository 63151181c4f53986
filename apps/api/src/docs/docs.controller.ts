import { Controller, Get, Header } from '@nestjs/common';
import { type OpenApiDocument, openApiDocument } from '@tocsin/contracts';
import { renderReference } from './reference-page';

@Controller()
export class DocsController {
  private readonly document = openApiDocument();
  private readonly page = renderReference(this.document);

  @Get('openapi.json')
  openApi(): OpenApiDocument {
    return this.document;
  }

  @Get('docs')
  @Header('content-type', 'text/html; charset=utf-8')
  @Header('content-security-policy', "default-src 'none'; style-src 'unsafe-inline'")
  docs(): string {
    return this.page;
  }
}
