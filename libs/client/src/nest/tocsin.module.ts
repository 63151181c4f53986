import { Global, Module } from '@nestjs/common';
import { Tocsin } from '../tocsin';
import { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN, type TocsinModuleOptions } from './options';

/** `forRoot` or `forRootAsync` makes `Tocsin` injectable, and the guard usable, in every module. */
@Global()
@Module({
  providers: [
    {
      provide: Tocsin,
      inject: [MODULE_OPTIONS_TOKEN],
      useFactory: (options: TocsinModuleOptions) => new Tocsin(options),
    },
  ],
  exports: [Tocsin, MODULE_OPTIONS_TOKEN],
})
export class TocsinModule extends ConfigurableModuleClass {}
