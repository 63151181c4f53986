import './styles/index.css';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { Router } from 'wouter';
import { BASE } from './shell/address';
import { App } from './shell/app';
import { applyStoredTheme } from './shell/theme';

const root = document.getElementById('root');
if (root === null) throw new Error('Expected the page to have a root element');

applyStoredTheme();
createRoot(root).render(
  <StrictMode>
    <Router base={BASE}>
      <App />
    </Router>
  </StrictMode>,
);
