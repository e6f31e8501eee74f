<View className="ew-page ew-faces">
  <Style>
{% include "board.css" %}
.ew-faces { display: block }
.ew-faces .ew-pictures { position: static; flex-wrap: nowrap }
.ew-faces .ew-slot { flex: 1 1 0 }
.ew-faces .ew-note .ant-form-item { margin: 4px 0 0 }
  </Style>
  <View className="ew-form">
    <View className="ew-notice"><Header size="5" value="$notice"/></View>
    <Header size="3" value="$heading"/>
    <Header size="5" value="$task"/>
    <Text name="about" value="$guidance"/>
    <View className="ew-verdict">
      <Choices name="verdict" toName="about" value="$choices" required="true" showInline="true" choice="single-radio"
               requiredMessage="{{ say('Choose a verdict with a number key first.') }}"/>
    </View>
    <View className="ew-note">
      <TextArea name="note" toName="about" editable="true" maxSubmissions="1" rows="1" placeholder="{{ say('Note (optional)') }}"/>
    </View>
  </View>
  <View className="ew-pictures ew-closeups">
    <View className="ew-slot">
      <Header size="5" value="$label_faces_before"/>
      <Image name="faces_before" value="$faces_before" maxWidth="100%" zoom="true" zoomControl="false"/>
    </View>
{% for column in columns %}
    <View className="ew-slot">
      <Header size="5" value="$label_faces_after{{ column }}"/>
      <Image name="faces_after{{ column }}" value="$faces_after{{ column }}" maxWidth="100%" zoom="true" zoomControl="false"/>
    </View>
{% endfor %}
  </View>
{% for n in slots %}
  <View className="ew-pictures">
    <View className="ew-slot">
      <Header size="5" value="$label_before{{ n }}"/>
      <Image name="before{{ n }}" value="$before{{ n }}" maxWidth="100%" zoom="true" zoomControl="false"/>
    </View>
{% for column in columns %}
{% set id = n ~ column %}
    <View className="ew-slot ew-after">
      <Header size="5" value="$label_after{{ id }}"/>
      <Image name="after{{ id }}" value="$after{{ id }}" maxWidth="100%" zoom="true" zoomControl="false"/>
      <Rectangle name="box{{ id }}" toName="after{{ id }}" canRotate="false" strokeColor="#ff2d00" strokeWidth="3"/>
    </View>
{% endfor %}
  </View>
{% endfor %}
</View>
