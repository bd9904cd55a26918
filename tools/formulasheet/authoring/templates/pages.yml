# Verifies every push and pull request, and publishes the default branch if no formula fails.
# Once: in Settings > Pages, set the source to GitHub Actions.
name: Formula sheet

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    env:
      # formulasheet is not on PyPI, and a package of that name there would be someone else's.
{% if source %}
      # The repository variable, if it is set, overrides the version that started this sheet.
      SOURCE: {{ "${{" }} vars.{{ variable }} || '{{ source }}' }}
{% else %}
      # TO DO: in Settings > Secrets and variables > Actions > Variables, set {{ variable }}
      # to git+https://HOST/OWNER/REPOSITORY@COMMIT, or to the URL of a wheel.
      SOURCE: {{ "${{" }} vars.{{ variable }} }}
{% endif %}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install formulasheet
        run: |
          if [[ "$SOURCE" != *://* ]]; then
            echo "::error::Set the repository variable {{ variable }} to the URL that formulasheet comes from."
            exit 1
          fi
          python -m pip install "formulasheet[pdf] @ $SOURCE"
          if [ -f requirements.txt ]; then python -m pip install -r requirements.txt; fi
      # Add --strict to publish only when every formula is checked.
      - run: formulasheet verify
      - uses: actions/upload-pages-artifact@v5
        with:
          path: build/html

{% raw %}
  publish:
    needs: verify
    if: github.event_name != 'pull_request' && github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
{% endraw %}
