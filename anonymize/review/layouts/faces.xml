<View className="ew-page ew-faces">
  <Style>
{% include "board.css" %}
.ew-faces { display: block }
.ew-faces .ew-pictures { position: static }
.ew-faces .ew-note .ant-form-item { margin: 4px 0 0 }
  </Style>
  <View className="ew-form">
    <View className="ew-notice"><Header size="5" value="$notice"/></View>
    <Header size="3" value="$heading"/>
    <Header size="5" value="{{ say('Accept if every face is anonymous and natural, and this instruction still applies. For a missed face, or something that is not a face, drag a box on the right-hand image.') }}"/>
    <Text name="about" value="$guidance"/>
    <View className="ew-verdict">
      <Choices name="verdict" toName="about" required="true" showInline="true" choice="single-radio"
               requiredMessage="{{ say('Choose a verdict with a number key first.') }}">
{% for verdict in verdicts %}
        <Choice value="{{ verdict }}" html="{{ say(verdict) }}" hotkey="{{ loop.index }}"/>
{% endfor %}
      </Choices>
    </View>
    <View className="ew-note">
      <TextArea name="note" toName="about" editable="true" maxSubmissions="1" rows="1" placeholder="{{ say('Note (optional)') }}"/>
    </View>
  </View>
  <View className="ew-pictures">
{% for n in slots %}
    <View className="ew-slot">
      <Header size="5" value="$label_before{{ n }}"/>
      <Image name="before{{ n }}" value="$before{{ n }}" maxWidth="100%" zoom="true" zoomControl="false"/>
    </View>
    <View className="ew-slot ew-after">
      <Header size="5" value="$label_after{{ n }}"/>
      <Image name="after{{ n }}" value="$after{{ n }}" maxWidth="100%" zoom="true" zoomControl="false"/>
      <Rectangle name="box{{ n }}" toName="after{{ n }}" canRotate="false" strokeColor="#ff2d00" strokeWidth="3"/>
    </View>
{% endfor %}
  </View>
</View>
