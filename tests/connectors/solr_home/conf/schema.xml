<schema name="tests" version="1.7">
  <fieldType name="string" class="solr.StrField" docValues="false"/>
  <fieldType name="long" class="solr.LongPointField"/>
  <fieldType name="double" class="solr.DoublePointField"/>
  <fieldType name="date" class="solr.DatePointField"/>
  <uniqueKey>id</uniqueKey>
  <field name="id" type="string" docValues="true"/>
  <field name="_version_" type="long" stored="false" useDocValuesAsStored="false"/>
  <field name="_root_" type="string" stored="false"/>
  <field name="price" type="double"/>
  <field name="made" type="date"/>
  <field name="shop" type="string" docValues="true"/>
  <dynamicField name="*" type="string" multiValued="true"/>
</schema>
