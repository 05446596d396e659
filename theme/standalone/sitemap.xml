<?xml version="1.0" encoding="UTF-8"?>
{#- MkDocs' own has the date of the build, and lacks the pages that the workers made. #}
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{%- if config.site_url %}
{%- for file in pages if file.page.canonical_url %}
<url><loc>{{ file.page.canonical_url | e }}</loc></url>
{%- endfor %}
{%- for address in sitegen_pages %}
<url><loc>{{ (config.site_url ~ address) | e }}</loc></url>
{%- endfor %}
{%- endif %}
</urlset>
