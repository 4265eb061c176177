<solr>
  <solrcloud>
    <str name="host">127.0.0.1</str>
    <int name="hostPort">${jetty.port}</int>
    <str name="hostContext">solr</str>
    <int name="zkClientTimeout">30000</int>
  </solrcloud>
  <metrics enabled="false"/>
</solr>
